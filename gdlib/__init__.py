"""The helper behind the gradient descent course.

To read it, start with `optimizers.py`, then `problems/` and `descent.py`. Each public name is
imported on first use, so a script that only computes never waits for Matplotlib or the widgets.
"""

lazy from . import data, exercises, landscapes, schedules, style
lazy from .descent import descend
lazy from .diagnosis import diagnose
lazy from .labs.controls import button, choice, click, log_slider, player, slider, value_slider
lazy from .labs.lab import lab
lazy from .optimizers import adagrad, adam, adamw, gradient_descent, momentum, nesterov, rmsprop
lazy from .panels.cost_curve import CostCurve
lazy from .panels.export import show
lazy from .panels.fit import Fit
lazy from .panels.maps import Contours, Profile, Surface
lazy from .panels.marks import draw_path
lazy from .panels.panel import Panel
lazy from .problems import Function, LeastSquares, Logistic, Softmax
lazy from .scaling import Scaler
lazy from .search import coarse_to_fine, grid_search, random_search
lazy from .second_order import backtracking, newton
lazy from .smoothing import ema, moving_average
lazy from .support.setup_check import check_setup
lazy from .tables.loading import load_table
lazy from .trace import Trace

__all__ = [
    "Contours",
    "CostCurve",
    "Fit",
    "Function",
    "LeastSquares",
    "Logistic",
    "Panel",
    "Profile",
    "Scaler",
    "Softmax",
    "Surface",
    "Trace",
    "adagrad",
    "adam",
    "adamw",
    "backtracking",
    "button",
    "check_setup",
    "choice",
    "click",
    "coarse_to_fine",
    "data",
    "descend",
    "diagnose",
    "draw_path",
    "ema",
    "exercises",
    "gradient_descent",
    "grid_search",
    "lab",
    "landscapes",
    "load_table",
    "log_slider",
    "momentum",
    "moving_average",
    "nesterov",
    "newton",
    "player",
    "random_search",
    "rmsprop",
    "schedules",
    "show",
    "slider",
    "style",
    "value_slider",
]
