string map_name
string opendrive
