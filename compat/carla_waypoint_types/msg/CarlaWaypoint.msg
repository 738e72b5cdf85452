int32 road_id
int32 section_id
int32 lane_id
bool is_junction
geometry_msgs/Pose pose
