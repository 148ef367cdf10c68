default_scope = "mmyolo"
custom_imports = dict(imports=["mmleafdet.register"])
randomness = dict(seed="$seed")

optim_wrapper = dict(
    type="LeafOptimWrapper",
    constructor="LeafOptimConstructor",
    optimizer=dict(type="$optimizer_type", lr="$lr", momentum="$momentum", weight_decay="$step_weight_decay"),
    precision="$precision",
    clip_grad=dict(max_norm=10.0, foreach=True),
)
train_cfg = dict(type="LeafTrainLoop", max_epochs="$epochs", val_interval=1, ema_share=0.05)
val_cfg = dict(type="ValLoop")
test_cfg = dict(type="TestLoop")

default_hooks = dict(
    schedule=dict(
        type="ScheduleHook",
        warmup_batches="$warmup_batches",
        warmup_bias_lr="$warmup_bias_lr",
        accumulate="$accumulate",
        final_share=0.01,
    ),
    checkpoint=dict(type="LeafCheckpointHook"),
    logger=dict(type="LoggerHook", interval=10),
    terminal=dict(type="TerminalHook"),
)
visualizer = dict(type="Visualizer", vis_backends=[dict(type="LocalVisBackend")])
env_cfg = dict(mp_cfg=dict(opencv_num_threads=0))
