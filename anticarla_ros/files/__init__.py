"""The one place where files become text and checked values."""

from anticarla_ros.files.data import data_path
from anticarla_ros.files.text import read_text
from anticarla_ros.files.yaml_file import Document, Schema, parse_yaml, read_yaml

__all__ = ["Document", "Schema", "data_path", "parse_yaml", "read_text", "read_yaml"]
