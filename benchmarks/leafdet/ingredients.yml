title: leafdet_n, with one thing changed
seeds: [0, 1]
recipe: {epochs: 40}
configs:
  - leafdet_n
  - at_384_px.py
  - adamw.py
  - no_turns.py
  - no_aiming.py
  - yolo_colours.py
  - stride_32.py
  - stride_4.py
  - deeper_head.py
