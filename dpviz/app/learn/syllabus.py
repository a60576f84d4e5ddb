"""The lessons in order, under nine topics."""

from dpviz.app.learn.lesson import Lesson
from dpviz.app.learn.lessons import budget, limits, method, promise, threat

TOPICS: dict[str, tuple[Lesson, ...]] = {
    "Modes": (threat.MODES, threat.HOURS),
    "The leak": (threat.LEAK,),
    "The promise": (promise.PROMISE,),
    "The attack": (promise.GAME, promise.ATTACKER),
    "Clipping": (method.CLIPPING,),
    "Starts": (method.STARTS,),
    "The budget": (budget.STEPS, budget.SHARING, budget.REPEATS),
    "Smoothing": (limits.BANDWIDTH, limits.ORDER),
    "Small groups": (limits.SMALL_GROUPS, limits.MORE_DATA),
}
LESSONS = {lesson.slug: lesson for parts in TOPICS.values() for lesson in parts}
FIRST = threat.MODES


def lesson_named(name: str) -> Lesson | None:
    """By its slug, or by its topic's number."""
    by_number = {str(number): parts[0] for number, parts in enumerate(TOPICS.values(), 1)}
    return (LESSONS | by_number).get(name)


def topic_of(lesson: Lesson) -> str:
    return next(topic for topic, parts in TOPICS.items() if lesson in parts)


def neighbour(lesson: Lesson, offset: int) -> Lesson | None:
    place = list(LESSONS).index(lesson.slug) + offset
    return list(LESSONS.values())[place] if 0 <= place < len(LESSONS) else None
