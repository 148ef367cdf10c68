title: Other attentions in MDFA's place
seeds: [0, 1, 2]
recipe: {epochs: 400, imgsz: 640, batch: 8}
configs: # the first is the baseline
  - yolov8n_rfmd
  - yolov8n_rfmd_mlca
  - yolov8n_rfmd_ema
  - yolov8n_rfmd_lska
  - yolov8n_rfmd_se
  - yolov8n_rfmd_eca
  - yolov8n_rfmd_cbam
