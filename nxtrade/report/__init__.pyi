from . import plot as plot
from .overview import build as build
from .overview import write as write
from .page import Page as Page
from .roles import roles_page as roles_page
