"""The models of road users and obstacles: `config/models.yaml`, and the rows that a user adds."""

from anticarla_ros.catalogue.models import MAX_SIZE, MIN_SIZE, Catalogue, load_catalogue, usual_model

__all__ = ["MAX_SIZE", "MIN_SIZE", "Catalogue", "load_catalogue", "usual_model"]
