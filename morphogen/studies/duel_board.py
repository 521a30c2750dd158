"""The robot duel: two wheeled robots forage for energy, and the one that has more wins when they collide.

A run at the published size plays six million games. So games are played side by side, one in each lane of an array,
in loops with no branch, which compile to SIMD. Lengths are in the board's own units.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from morphogen.compiler import compiled, compiled_part
from morphogen.creature.geometry import Floats, Records

Singles = NDArray[np.float32]
Indices = NDArray[np.int64]
_F = np.float32

SIDE, STEPS, REACH = 600, 750, 20
STARTS = ((100, 300), (500, 300))
TURN, ADVANCE, MEAL = 0.24, 1.33, 500
SECTORS = 5
INPUTS, OUTPUTS = 2 * SECTORS + 2, 3
_WALL, _ENERGY, _BIAS = range(2 * SECTORS, INPUTS + 1)
# A thing at this distance reads as a half, and a lead of this much energy as one.
_HALF_NEAR, _FULL_LEAD = 100, 1000
_TAN_36, _TAN_18 = 0.7265425, 0.3249197
# The square of the distance to what is not there.
_NOWHERE = 1e30
_LANES = 64

# It is its own mirror image, so neither side is better. It is not the same upside down, or both would play one game.
_FOOD = list(product((200, 300, 400), (150, 300, 500)))
_EXTRA_FOOD = list(product((50, 150, 250), (75, 225, 375, 525)))
TRAINING = np.array([_FOOD], _F)
VARIED = np.array([[*_FOOD, west, (SIDE - x, y)] for west, (x, y) in product(_EXTRA_FOOD, repeat=2)], _F)
"""144 layouts, with one more piece of food in each half."""
_MOST_FOOD = VARIED.shape[1]

_BOARD = np.dtype(
    [
        *((name, "f4", (2, _LANES)) for name in ("x", "y", "cos", "sin", "energy")),  # by robot
        *((name, "f4", (_MOST_FOOD, _LANES)) for name in ("food_x", "food_y", "uneaten")),
        *((name, "f4", _LANES) for name in ("running", "result", "ahead", "left", "square")),
        ("sectors", "f4", (SECTORS, _LANES)),  # the square of the distance to the nearest thing
    ]
)


class Brains(NamedTuple):
    """The networks of one side of the board."""

    weights: Singles
    """By link and lane. A network that lacks a link has a weight of 0 there."""
    sources: Indices
    ends: Indices
    """For each neuron, where its links end."""
    signals: Singles
    """By signal and lane: the inputs, the bias, and the neurons, of which the outputs are the last."""
    drive: Singles


class Film(NamedTuple):
    """One game, by step until it ends."""

    robots: Singles
    """For each of the two: x, y, the cosine and the sine of its heading, and its energy."""
    uneaten: Singles


_NO_FILM = Film(np.zeros((0, 2, 5), _F), np.zeros((0, _MOST_FOOD), _F))


def play(networks: Sequence[Floats], games: Indices, layouts: Singles, film: Film = _NO_FILM) -> Indices:
    """Each row of `games` is the west's network, the east's, and a layout. A network is its matrix of weights.

    Returns 1 if the west won, -1 if the east did, and 0 for a draw. `film` is filled in with the first game.
    """
    matrices = _to_one_size(networks)
    results = np.empty(len(games), np.int64)
    for first in range(0, len(games), _LANES):
        block = games[first : first + _LANES]
        west, east, layout = np.resize(block, (_LANES, 3)).T
        board = _set_up(layouts[layout])
        _play(
            board, _brains(matrices[west]), _brains(matrices[east]), layouts.shape[1], film if first == 0 else _NO_FILM
        )
        results[first : first + _LANES] = board[0]["result"][: len(block)]
    return results


def filmed(west: Floats, east: Floats, layout: Singles) -> tuple[int, Film]:
    film = Film(np.full((STEPS, 2, 5), np.nan, _F), np.zeros((STEPS, _MOST_FOOD), _F))
    (result,) = play([west, east], np.array([[0, 1, 0]]), layout[None], film)
    played = ~np.isnan(film.robots[:, 0, 0])
    return int(result), Film(film.robots[played], film.uneaten[played, : len(layout)])


def _to_one_size(networks: Sequence[Floats]) -> Singles:
    """Smaller networks get idle neurons, which fire first."""
    most, first_neuron = max(map(len, networks)), INPUTS + 1
    matrices = np.zeros((len(networks), most, first_neuron + most), _F)
    for matrix, network in zip(matrices, networks, strict=True):
        own = len(network)
        matrix[-own:, :first_neuron], matrix[-own:, -own:] = network[:, :first_neuron], network[:, first_neuron:]
    return matrices


def _brains(matrices: Singles) -> Brains:
    used = matrices.any(axis=0)
    neurons, sources = np.nonzero(used)
    signals = np.zeros((used.shape[1], _LANES), _F)
    signals[_BIAS] = 1
    weights = np.ascontiguousarray(matrices[:, neurons, sources].T)
    return Brains(weights, np.ascontiguousarray(sources), np.cumsum(used.sum(axis=1)), signals, np.zeros(_LANES, _F))


def _set_up(food: Singles) -> Records:
    boards = np.zeros(1, _BOARD)
    board, pieces = boards[0], food.shape[1]
    board["x"], board["y"] = np.transpose(STARTS)[..., None]
    # They start facing away from each other.
    board["cos"] = [[-1], [1]]
    board["food_x"][:pieces], board["food_y"][:pieces] = food.T
    board["uneaten"][:pieces] = board["running"] = 1
    board["sectors"] = _NOWHERE
    return boards


@compiled
def _play(boards: Records, west: Brains, east: Brains, pieces: int, film: Film) -> None:
    board, brains = boards[0], (west, east)
    for step in range(STEPS):
        for robot in range(2):
            _sense(board, robot, pieces, brains[robot].signals)
            _think(brains[robot])
        for robot in range(2):
            _move(board, robot, brains[robot].signals)
        for piece in range(pieces):
            _eat(board, piece)
        if len(film.robots) and board["running"][0]:
            _record(board, film, step)
        if not _collide(board):
            return


@compiled_part
def _sense(board: Any, robot: int, pieces: int, signals: Singles) -> None:
    for piece in range(pieces):
        _see(board, robot, board["food_x"][piece], board["food_y"][piece], board["uneaten"][piece])
    _read_out(board, signals, 0)
    _see(board, robot, board["x"][1 - robot], board["y"][1 - robot], board["running"])
    _read_out(board, signals, SECTORS)
    for lane in range(_LANES):
        x, y = board["x"][robot, lane], board["y"][robot, lane]
        wall = _lesser(_lesser(x, _F(SIDE) - x), _lesser(y, _F(SIDE) - y))
        signals[_WALL, lane] = _F(_HALF_NEAR) / (_F(_HALF_NEAR) + wall)
    for lane in range(_LANES):
        signals[_ENERGY, lane] = (board["energy"][robot, lane] - board["energy"][1 - robot, lane]) / _F(_FULL_LEAD)


@compiled_part
def _see(board: Any, robot: int, thing_x: Singles, thing_y: Singles, there: Singles) -> None:
    """A sector senses the nearest thing in it. They go round to the left, from the one straight ahead."""
    for lane in range(_LANES):
        x, y = thing_x[lane] - board["x"][robot, lane], thing_y[lane] - board["y"][robot, lane]
        cos, sin = board["cos"][robot, lane], board["sin"][robot, lane]
        board["ahead"][lane], board["left"][lane] = x * cos + y * sin, y * cos - x * sin
        board["square"][lane] = x * x + y * y + (_F(1) - there[lane]) * _F(_NOWHERE)
    sectors, nowhere = board["sectors"], _F(_NOWHERE)
    for lane in range(_LANES):
        ahead, left, square = board["ahead"][lane], board["left"][lane], board["square"][lane]
        front, rear = abs(left) < _F(_TAN_36) * ahead, abs(left) * _F(_TAN_18) <= -ahead
        on_left, on_right = square if left > _F(0) else nowhere, nowhere if left > _F(0) else square
        sectors[0, lane] = _lesser(sectors[0, lane], square if front else nowhere)
        sectors[1, lane] = _lesser(sectors[1, lane], nowhere if front | rear else on_left)
        sectors[2, lane] = _lesser(sectors[2, lane], on_left if rear else nowhere)
        sectors[3, lane] = _lesser(sectors[3, lane], on_right if rear else nowhere)
        sectors[4, lane] = _lesser(sectors[4, lane], nowhere if front | rear else on_right)


@compiled_part
def _read_out(board: Any, signals: Singles, first: int) -> None:
    for sector in range(SECTORS):
        squares, signal = board["sectors"][sector], signals[first + sector]
        for lane in range(_LANES):
            signal[lane], squares[lane] = _F(_HALF_NEAR) / (_F(_HALF_NEAR) + np.sqrt(squares[lane])), _NOWHERE


@compiled_part
def _think(brains: Brains) -> None:
    weights, sources, ends, signals, drive = brains
    for neuron in range(len(ends)):
        for link in range(ends[neuron - 1] if neuron else 0, ends[neuron]):
            weight, signal = weights[link], signals[sources[link]]
            for lane in range(_LANES):
                drive[lane] += weight[lane] * signal[lane]
        output = signals[_BIAS + 1 + neuron]
        for lane in range(_LANES):
            # Within 0.025 of tanh, which SIMD lacks.
            x = _greater(_lesser(drive[lane], _F(3)), _F(-3))
            output[lane], drive[lane] = x * (_F(27) + x * x) / (_F(27) + _F(9) * x * x), 0


@compiled_part
def _move(board: Any, robot: int, signals: Singles) -> None:
    """The outputs, taken from 0 to 1, turn it left, turn it right, and drive it forward."""
    first = len(signals) - OUTPUTS
    to_left, to_right, forward = signals[first], signals[first + 1], signals[first + 2]
    for lane in range(_LANES):
        board["left"][lane] = _F(TURN / 2) * (to_left[lane] - to_right[lane])
        board["ahead"][lane] = _F(ADVANCE / 2) * (forward[lane] + _F(1))
    for lane in range(_LANES):
        turn, cos, sin = board["left"][lane], board["cos"][robot, lane], board["sin"][robot, lane]
        # For so small an angle, this is its tangent to four digits.
        tangent = turn + turn * turn * turn / _F(3)
        cos, sin = cos - tangent * sin, sin + tangent * cos
        length = np.sqrt(cos * cos + sin * sin)
        board["cos"][robot, lane], board["sin"][robot, lane] = cos / length, sin / length
    for lane in range(_LANES):
        advance = board["ahead"][lane]
        board["x"][robot, lane] = _on_board(board["x"][robot, lane] + advance * board["cos"][robot, lane])
        board["y"][robot, lane] = _on_board(board["y"][robot, lane] + advance * board["sin"][robot, lane])
        board["energy"][robot, lane] -= advance + abs(board["left"][lane])


@compiled_part
def _eat(board: Any, piece: int) -> None:
    """If both reach it in one step, both get it."""
    for lane in range(_LANES):
        x, y, uneaten = board["food_x"][piece, lane], board["food_y"][piece, lane], board["uneaten"][piece, lane]
        west = _touch(board["x"][0, lane] - x, board["y"][0, lane] - y)
        east = _touch(board["x"][1, lane] - x, board["y"][1, lane] - y)
        board["energy"][0, lane] += _F(MEAL) * uneaten if west else _F(0)
        board["energy"][1, lane] += _F(MEAL) * uneaten if east else _F(0)
        board["uneaten"][piece, lane] = _F(0) if west | east else uneaten


@compiled_part
def _collide(board: Any) -> bool:
    """Whether any game goes on."""
    going: Any = False
    for lane in range(_LANES):
        met = _touch(board["x"][0, lane] - board["x"][1, lane], board["y"][0, lane] - board["y"][1, lane])
        lead, running = board["energy"][0, lane] - board["energy"][1, lane], board["running"][lane]
        board["result"][lane] += running * (_F(lead > 0) - _F(lead < 0)) if met else _F(0)
        board["running"][lane] = running = _F(0) if met else running
        going |= running > 0
    return bool(going)


@compiled_part
def _record(board: Any, film: Film, step: int) -> None:
    for robot in range(2):
        row = film.robots[step, robot]
        row[0], row[1], row[4] = board["x"][robot, 0], board["y"][robot, 0], board["energy"][robot, 0]
        row[2], row[3] = board["cos"][robot, 0], board["sin"][robot, 0]
    for piece in range(_MOST_FOOD):
        film.uneaten[step, piece] = board["uneaten"][piece, 0]


@compiled_part
def _touch(x: Any, y: Any) -> Any:
    return x * x + y * y < _F(REACH * REACH)


@compiled_part
def _on_board(place: Any) -> Any:
    return _greater(_lesser(place, _F(SIDE)), _F(0))


@compiled_part
def _lesser(a: Any, b: Any) -> Any:
    return a if a < b else b


@compiled_part
def _greater(a: Any, b: Any) -> Any:
    return a if a > b else b
