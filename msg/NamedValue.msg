string name  # entity.property
Value value
