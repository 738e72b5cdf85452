int32 LANE_MARKING_OTHER=0
int32 LANE_MARKING_BROKEN=1
int32 LANE_MARKING_SOLID=2

std_msgs/Header header
int32[] crossed_lane_markings
