"""Slower: a call for each row."""

import torch


class ModelNew(torch.nn.Module):
    def forward(self, x):
        return torch.stack([torch.softmax(row, dim=0) for row in x])
