import math

import pytest

from anticarla_ros.catalogue import load_catalogue, usual_model
from anticarla_ros.model import InputError
from anticarla_ros.model.actors import ActorClass, ActorKind


def size(model):
    return model.length, model.width, model.height


def test_each_class_has_a_model_of_its_name_with_a_blueprint():
    assert list(load_catalogue()) == [each.name.lower() for each in ActorClass]
    for each in ActorClass:
        assert usual_model(each).actor_class is each
        assert load_catalogue().with_blueprint(usual_model(each).blueprint) is usual_model(each)
    assert load_catalogue().with_blueprint("vehicle.audi.tt") is None


def test_the_car_and_the_adult_have_the_size_that_hazards_always_had():
    assert size(load_catalogue()["car"]) == (4.6, 1.85, 1.5)
    assert size(load_catalogue()["adult"]) == (0.5, 0.5, 1.8)


def test_each_vehicle_can_be_the_ego():
    catalogue = load_catalogue()
    assert set(catalogue.bodies) == {each.name.lower() for each in ActorClass if each.kind is ActorKind.VEHICLE}
    bus = catalogue.bodies["bus"]
    assert size(bus) == size(catalogue["bus"])
    assert (bus.wheelbase, bus.max_steer, bus.mass, bus.actor_class) == (5.6, math.radians(50), 13000, ActorClass.BUS)


def test_a_new_model_is_one_row_and_inherits_the_rest():
    rows = (
        "Pickup: {like: VAN, height: 1.9}\nlong_pickup: {like: pickup, length: 11.8}\ndog: {class: Animal, height: .6}"
    )
    catalogue = load_catalogue(rows, "mine.yaml")
    assert size(catalogue["long_pickup"]) == (11.8, 2.0, 1.9)
    assert catalogue["long_pickup"].actor_class is ActorClass.VAN
    assert catalogue.bodies["long_pickup"].wheelbase == pytest.approx(7.4)
    assert (catalogue["dog"].name, catalogue["dog"].height) == ("dog", 0.6)
    assert "dog" not in load_catalogue()


def test_a_row_with_a_bundled_name_changes_that_model():
    assert size(load_catalogue("van: {height: 2}", "mine.yaml")["van"]) == (5.9, 2.0, 2.0)


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("pickup: {like: vann}", "did you mean 'van'"),
        ("pickup: {height: 2}", "needs `like` or `class`"),
        ("pickup: {like: van, hieght: 2}", "did you mean 'height'"),
        ("pickup: {like: van, height: 0}", "'height' is 0"),
        ("pickup: {like: van, length: 4800}", "'length' is 4800"),
        ("pickup: {like: van, height: 2 m}", "takes no unit"),
        ("pickup: {like: van, height: 1,9}", "decimal"),
        ("pickup: {like: van, wheelbase: 7}", "only 5.9 m long"),
        ("pickup: {like: van, look: lorry}", "'look' cannot be 'lorry'"),
        ("pickup: {like: van, blueprint: ford}", "'blueprint' is ford"),
        ("pickup: {like: adult, class: van}", "cannot be like 'adult'"),
        ("dog: {class: animal, mass: 20}", "only a vehicle has 'mass'"),
        ("none: {like: van}", "cannot be the name"),
        ("e-bike: {like: bicycle}", "cannot be the name"),
        ("FINE: {like: van}", "given twice"),
        ("pickup: van", "`key: value`"),
    ],
)
def test_a_wrong_row_is_reported_at_its_line(row, words):
    with pytest.raises(InputError) as raised:
        load_catalogue(f"fine: {{like: car}}\n{row}\n", "mine.yaml")
    assert (raised.value.place.file, raised.value.place.line) == ("mine.yaml", 2)
    assert words in raised.value.message
