"""Trains the network to imitate the pilot, and writes it as an ONNX file. It needs `torch` and `onnx`.

The pilot drives the first round. In each later one the network drives and the pilot corrects it (DAgger).
"""

import argparse
import logging
from pathlib import Path
from typing import Any

import numpy as np
import torch
from demonstrations import collect
from numpy.typing import NDArray
from policy import CAMERA, MOST_ACCELERATION, SPEED_GAIN, SPEED_SCALE, STATE_SIZE, Policy, standardised
from torch import Tensor, nn
from torch.nn import functional

from anticarla_ros.sdl import load_scenario

HERE = Path(__file__).parent
FIRST_ROUND = {"drives": 130, "epochs": 10, "rate": 4e-3}
LATER_ROUNDS = {"drives": 45, "epochs": 4, "rate": 2e-3}
_BATCH = 64
_HINTS = 4
_ACTION_SCALES = torch.tensor([[0.25, SPEED_SCALE / 2]])
_SPEED_NOISE = 1.5  # m/s; without it the network learns to keep its speed, and not to look

log = logging.getLogger("train")


class Network(nn.Module):
    """Gives the steering, the target speed, and the hints."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for shape in ((3, 24, 4, 4, 0), (24, 32, 3, 2, 1), (32, 48, 3, 2, 1), (48, 48, 3, 2, 1)):
            layers += nn.Conv2d(*shape, bias=False), nn.BatchNorm2d(shape[1]), nn.ReLU(inplace=True)
        self.features = nn.Sequential(*layers, nn.Flatten(), nn.LazyLinear(96), nn.ReLU())
        self.head = nn.Sequential(
            nn.Linear(96 + STATE_SIZE, 96), nn.ReLU(), nn.Linear(96, 64), nn.ReLU(), nn.Linear(64, 2)
        )
        self.hints = nn.Linear(96, _HINTS)

    def forward(self, image: Tensor, state: Tensor) -> Tensor:
        features = self.features(image)
        action = self.head(torch.cat([features, state], 1)) * _ACTION_SCALES
        return torch.cat([action, self.hints(features)], 1)


def loss_of(output: Tensor, action: Tensor, hints: Tensor, speed: Tensor) -> Tensor:
    steer_error, speed_error = (output[:, :2] - action).T
    # Where the pilot speeds up as hard as it will, any higher target speed gives the same pedals.
    is_flat_out = SPEED_GAIN * (action[:, 1] - speed) > 0.98 * MOST_ACCELERATION
    speed_error = torch.where(is_flat_out & (speed_error > 0), 0.1 * speed_error, speed_error)
    lights = functional.binary_cross_entropy_with_logits(output[:, 2:4], hints[:, :2])
    nearness = functional.l1_loss(output[:, 4:], hints[:, 2:])
    speeds = functional.smooth_l1_loss(speed_error, torch.zeros_like(speed_error), beta=0.5)
    return 15 * steer_error.abs().mean() + 0.5 * speeds + 2 * lights + 3 * nearness


def fit(network: Network, examples: dict[str, NDArray[Any]], epochs: int, rate: float) -> None:
    states, actions, hints = (
        torch.tensor(examples[name], dtype=torch.float32) for name in ("state", "action", "hints")
    )
    batches = len(states) // _BATCH
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=epochs * batches, pct_start=0.15)
    network.train()
    for epoch in range(epochs):
        total = 0.0
        for rows in torch.randperm(len(states))[: batches * _BATCH].view(batches, _BATCH):
            state = states[rows]
            speed = state[:, 0] * SPEED_SCALE
            state[:, 0] += torch.randn(_BATCH) * _SPEED_NOISE / SPEED_SCALE
            output = network(torch.from_numpy(standardised(examples["image"][rows.numpy()])), state)
            loss = loss_of(output, actions[rows], hints[rows], speed)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item()
        log.info("epoch %d of %d on %d images: loss %.3f", epoch + 1, epochs, len(states), total / batches)
    network.eval()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenario", type=Path, default=HERE / "training.sdl", help="the scenes to learn from")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--out", type=Path, default=HERE / "policy.onnx", help="written after each round")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    scenario, network = load_scenario(arguments.scenario), Network().eval()
    blank = torch.zeros(1, 3, CAMERA["height"], CAMERA["width"]), torch.zeros(1, STATE_SIZE)
    network(*blank)
    network.to(memory_format=torch.channels_last)
    rounds = []
    for number in range(arguments.rounds):
        plan, student = (LATER_ROUNDS, Policy(arguments.out)) if number else (FIRST_ROUND, None)
        log.info("round %d: %d drives", number + 1, plan["drives"])
        rounds.append(collect(scenario, plan["drives"], number, student))
        examples = {name: np.concatenate([part[name] for part in rounds]) for name in rounds[0]}
        fit(network, examples, plan["epochs"], plan["rate"])
        torch.onnx.export(network, blank, arguments.out, input_names=["image", "state"], dynamo=False)


if __name__ == "__main__":
    main()
