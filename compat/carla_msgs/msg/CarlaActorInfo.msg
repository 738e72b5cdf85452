uint32 id
uint32 parent_id  # 0 for none
string type
string rolename
