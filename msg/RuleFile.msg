string name
string text
bool repair
