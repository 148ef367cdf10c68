title: YOLOv8-RFMD and its baselines
seeds: [0, 1, 2]
recipe: {epochs: 400, imgsz: 640, batch: 8}
configs: # the first is the baseline
  - yolov8n
  - yolov8n_rfmd
  - yolov5n
  - yolov5s
  - yolov7_tiny
  - faster_rcnn_r50
  - ssd300
  - retinanet_r50
