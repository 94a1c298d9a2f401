"""Textbook RNN cells, one step and one example at a time, to check the batched modules against."""

import torch


def lstm(rnn, inputs, layer=0, hidden=None, cell=None):
    w_x, w_h, b_x, b_h = rnn.all_weights[layer]
    zeros = torch.zeros(rnn.hidden_size, dtype=torch.float64)
    hidden, cell = zeros if hidden is None else hidden, zeros if cell is None else cell
    states = []
    for x in inputs:
        enter, forget, new, leave = (w_x @ x + b_x + w_h @ hidden + b_h).chunk(4)
        cell = forget.sigmoid() * cell + enter.sigmoid() * new.tanh()
        hidden = leave.sigmoid() * cell.tanh()
        states.append(hidden)
    return states


def bilstm(recurrent, inputs):
    """Each step's two states side by side, and the two last states side by side."""
    inputs = list(inputs)
    forward, backward = lstm(recurrent.forwards[0], inputs), lstm(recurrent.backwards[0], inputs[::-1])
    steps = [torch.cat(pair) for pair in zip(forward, backward[::-1], strict=True)]
    return steps, torch.cat([forward[-1], backward[-1]])


def affine(layer, x):
    return layer.weight @ x + (0 if layer.bias is None else layer.bias)


def softmax(scores):
    powers = [score.exp() for score in scores]
    return [power / sum(powers) for power in powers]


def weighted_sum(weights, vectors):
    return sum(weight * vector for weight, vector in zip(weights, vectors, strict=True))


def mfb(fusion, t, v, k):
    joint = affine(fusion.projections[0], t) * affine(fusion.projections[1], v)
    return torch.stack([joint[start : start + k].sum() for start in range(0, len(joint), k)])
