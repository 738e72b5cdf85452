stack: {builtin: pilot, perception: ground_truth}
sensors: []
record: {tests: none}
