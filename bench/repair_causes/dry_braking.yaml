stack: {python: "follower:DryBraking"}
sensors: []
record: {tests: none}
