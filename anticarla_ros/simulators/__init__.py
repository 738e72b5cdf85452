"""The worlds that a stack drives in. Each subpackage implements `model.Simulator` and is imported only when used."""
