string name
string kind
bool fired
