stack:
  leaderboard: {agent: camera_agent.py, config: policy.onnx, version: 2.0}
