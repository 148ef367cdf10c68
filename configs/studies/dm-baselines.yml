title: DM-YOLOv8 and its baselines
seeds: [0, 1, 2]
recipe: {epochs: 120, imgsz: 640, batch: 20}
configs: # the first is the baseline
  - yolov8s
  - yolov8s_dm
  - yolov5s
  - faster_rcnn_r50
  - ssd300
  - retinanet_r50
