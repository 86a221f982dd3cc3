from tfdash.configs.help import help_for
from tfdash.protos.fields import field_rows
from tfdash.protos.schema import message_class


def test_every_run_and_gpu_field_and_every_top_level_field_has_help():
    options, gpu = message_class("RunOptions")(), message_class("GPUOptions")()
    options.debug_options.debug_tensor_watch_opts.add()
    gpu.experimental.virtual_devices.add()
    fields = [row.field for message in (options, gpu) for row in field_rows(message)]
    assert sum(row.kind == "value" for row in field_rows(options)) == 15
    assert [
        f.full_name
        for f in (*fields, *message_class("ConfigProto").DESCRIPTOR.fields)
        if not help_for(f)
    ] == []
