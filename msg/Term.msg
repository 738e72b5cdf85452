# A constant, a variable, or else an operator on the expressions that follow it.
Value[<=1] constant
string variable
string symbol
uint8 operands
