import pytest

from support.courses import Course

COURSES = {
    "capsule": {},
    "far-and-turned": {"origin": (500e3, -5e3, 300), "heading": 2.2},
    "spheres": {"origin": (3, 4, -5), "heading": -0.6, "spheres": 3},
}


@pytest.fixture(params=COURSES)
def course(request):
    return Course(**COURSES[request.param])
