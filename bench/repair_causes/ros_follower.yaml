stack: {commands: [python3 follower.py], restart: false}
sensors: []
record: {tests: none}
