"""The schema, and reading, writing, editing and comparing messages in any form."""
