<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS 3 settings for a lock-step graph on one machine. anticarla uses them unless you name your own file. -->
<profiles xmlns="http://www.eprosima.com">
  <!-- A restarted node is found within a fraction of a second, not three. -->
  <participant profile_name="quick_discovery" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <leaseAnnouncement><sec>0</sec><nanosec>250000000</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
      <!-- A node that asks for a type just as it registers that type itself may never find that type's topics, or may
           deadlock. ROS does not need the type lookup: it has its own type hashes and descriptions. -->
      <propertiesPolicy>
        <properties>
          <property><name>fastdds.type_propagation</name><value>disabled</value></property>
        </properties>
      </propertiesPolicy>
    </rtps>
  </participant>
  <!-- A lost fragment of an image is sent again after 20 ms, not 3 s. -->
  <data_writer profile_name="quick_repair" is_default_profile="true">
    <times>
      <heartbeat_period><sec>0</sec><nanosec>20000000</nanosec></heartbeat_period>
    </times>
  </data_writer>
</profiles>
