"""Generated messages of any type, driven by their descriptors."""

from hypothesis import strategies as st

from tfdash.protos.schema import is_map, message_class, value_field

TEXT = st.text(max_size=8) | st.sampled_from(
    ["'''", '"', "\\", "*/", "\\u000a", "END\n", "{1, 2}", "# x", "..."]
)


def scalars(field):
    if field.enum_type:
        return st.sampled_from([*field.enum_type.values_by_number, 77])
    return {
        field.CPPTYPE_BOOL: st.booleans(),
        field.CPPTYPE_INT32: st.integers(-(2**31), 2**31 - 1),
        field.CPPTYPE_INT64: st.integers(-(2**63), 2**63 - 1),
        field.CPPTYPE_UINT32: st.integers(0, 2**32 - 1),
        field.CPPTYPE_UINT64: st.integers(0, 2**64 - 1),
        field.CPPTYPE_FLOAT: st.floats(
            width=32, allow_nan=False, min_value=-(2.0**100), max_value=2.0**100
        ),
        field.CPPTYPE_DOUBLE: st.floats(allow_nan=False),
        field.CPPTYPE_STRING: st.binary(max_size=6) if field.type == field.TYPE_BYTES else TEXT,
    }[field.cpp_type]


def _fill(draw, message, depth):
    message.SetInParent()
    fields = [f for f in message.DESCRIPTOR.fields if depth or not value_field(f).message_type]
    for field in draw(st.lists(st.sampled_from(fields), max_size=4, unique=True)) if fields else ():
        held, inner = getattr(message, field.name), value_field(field)
        for _ in range(draw(st.integers(1, 2)) if field.is_repeated else 1):
            if is_map(field):
                is_text = field.message_type.fields_by_name["key"].type == field.TYPE_STRING
                key = draw(
                    st.sampled_from(["GPU", "cpu", 'a"b', "é.x]"] if is_text else [0, -1, 7])
                )
                if inner.message_type:
                    _fill(draw, held[key], depth - 1)
                else:
                    held[key] = draw(scalars(inner))
            elif field.message_type:
                _fill(draw, held.add() if field.is_repeated else held, depth - 1)
            elif field.is_repeated:
                held.append(draw(scalars(field)))
            else:
                setattr(message, field.name, draw(scalars(field)))
    if message.DESCRIPTOR.name == "KernelDef":  # without these it is no kernel
        message.op, message.device_type = "Op", "CPU"


@st.composite
def messages(draw, *type_names):
    message = message_class(draw(st.sampled_from(type_names)))()
    _fill(draw, message, 4)
    return message
