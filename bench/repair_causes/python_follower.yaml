stack: {python: "follower:Follower"}
sensors: []
record: {tests: none}
