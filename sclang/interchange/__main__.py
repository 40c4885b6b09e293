"""`python -m sclang.interchange > sclang/interchange/program.schema.json` renews the schema."""

import json

from sclang.interchange.programs import schema

print(json.dumps(schema(), indent=2))
