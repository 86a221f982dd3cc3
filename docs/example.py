import tfdash

config = tfdash.read("sample_configs/split_one_card.pbtxt")
config = config.edited([tfdash.Edit("gpu_options.allow_growth", "true")])
for device in tfdash.split(config, ["16384:15000"]).devices:
    print(device.name, device.memory_bytes)
print(tfdash.write(config, "go").decode())

print(tfdash.lookup("AddV2", "GPU", {"T": "int32"}, build="2.15").host_only)
print(tfdash.check_model("sample_configs/model_scorer.pb", "CPU").verdict)
