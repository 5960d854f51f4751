"""Much the same: the ReLU works in place. The weights match because both sides are built from one seed."""

import torch


class ModelNew(torch.nn.Module):
    def __init__(self, features_in, features_out):
        super().__init__()
        self.linear = torch.nn.Linear(features_in, features_out)

    def forward(self, x):
        return self.linear(x).relu_()
