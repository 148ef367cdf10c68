title: YOLOv8-RFMD's ablation
seeds: [0, 1, 2]
recipe: {epochs: 400, imgsz: 640, batch: 8}
configs: # the first is the baseline
  - yolov8n
  - yolov8n_mdfa
  - yolov8n_rfca
  - yolov8n_rfmd_block
  - yolov8n_adown
  - yolov8n_nwd
  - yolov8n_rfmd
