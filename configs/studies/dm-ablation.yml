title: DM-YOLOv8's ablation
seeds: [0, 1, 2]
recipe: {epochs: 120, imgsz: 640, batch: 20}
configs: # the first is the baseline
  - yolov8s
  - yolov8s_c2fe
  - yolov8s_adc2f
  - yolov8s_multicat
  - yolov8s_c2fe_adc2f
  - yolov8s_c2fe_multicat
  - yolov8s_adc2f_multicat
  - yolov8s_dm
