Collections:
  - Name: leafdet
    README: configs/leafdet/README.md
  - Name: YOLOv8-RFMD
    README: configs/rfmd/README.md
    Paper:
      Title: Detection of Mulberry Leaf Diseases in Natural Environments Based on Improved YOLOv8
      URL: https://doi.org/10.3390/f15071188
  - Name: DM-YOLOv8
    README: configs/dm_yolov8/README.md
    Paper:
      Title: "DM-YOLOv8: Improved Cucumber Disease and Insect Detection Model Based on YOLOV8"
      URL: https://www.preprints.org/manuscript/202403.1227
  - Name: Baselines
    README: configs/baselines/README.md

Models:
  - {Name: leafdet_n, In Collection: leafdet, Config: configs/leafdet/leafdet_n.py}
  - {Name: yolov8n_rfmd, In Collection: YOLOv8-RFMD, Config: configs/rfmd/yolov8n_rfmd.py}
  - {Name: yolov8n_adown, In Collection: YOLOv8-RFMD, Config: configs/rfmd/ablation/yolov8n_adown.py}
  - {Name: yolov8n_mdfa, In Collection: YOLOv8-RFMD, Config: configs/rfmd/ablation/yolov8n_mdfa.py}
  - {Name: yolov8n_nwd, In Collection: YOLOv8-RFMD, Config: configs/rfmd/ablation/yolov8n_nwd.py}
  - {Name: yolov8n_rfca, In Collection: YOLOv8-RFMD, Config: configs/rfmd/ablation/yolov8n_rfca.py}
  - {Name: yolov8n_rfmd_block, In Collection: YOLOv8-RFMD, Config: configs/rfmd/ablation/yolov8n_rfmd_block.py}
  - {Name: yolov8n_rfmd_cbam, In Collection: YOLOv8-RFMD, Config: configs/rfmd/attention/yolov8n_rfmd_cbam.py}
  - {Name: yolov8n_rfmd_eca, In Collection: YOLOv8-RFMD, Config: configs/rfmd/attention/yolov8n_rfmd_eca.py}
  - {Name: yolov8n_rfmd_ema, In Collection: YOLOv8-RFMD, Config: configs/rfmd/attention/yolov8n_rfmd_ema.py}
  - {Name: yolov8n_rfmd_lska, In Collection: YOLOv8-RFMD, Config: configs/rfmd/attention/yolov8n_rfmd_lska.py}
  - {Name: yolov8n_rfmd_mlca, In Collection: YOLOv8-RFMD, Config: configs/rfmd/attention/yolov8n_rfmd_mlca.py}
  - {Name: yolov8n_rfmd_se, In Collection: YOLOv8-RFMD, Config: configs/rfmd/attention/yolov8n_rfmd_se.py}
  - {Name: yolov8s_dm, In Collection: DM-YOLOv8, Config: configs/dm_yolov8/yolov8s_dm.py}
  - {Name: yolov8s_adc2f, In Collection: DM-YOLOv8, Config: configs/dm_yolov8/ablation/yolov8s_adc2f.py}
  - {Name: yolov8s_adc2f_multicat, In Collection: DM-YOLOv8, Config: configs/dm_yolov8/ablation/yolov8s_adc2f_multicat.py}
  - {Name: yolov8s_c2fe, In Collection: DM-YOLOv8, Config: configs/dm_yolov8/ablation/yolov8s_c2fe.py}
  - {Name: yolov8s_c2fe_adc2f, In Collection: DM-YOLOv8, Config: configs/dm_yolov8/ablation/yolov8s_c2fe_adc2f.py}
  - {Name: yolov8s_c2fe_multicat, In Collection: DM-YOLOv8, Config: configs/dm_yolov8/ablation/yolov8s_c2fe_multicat.py}
  - {Name: yolov8s_multicat, In Collection: DM-YOLOv8, Config: configs/dm_yolov8/ablation/yolov8s_multicat.py}
  - {Name: faster_rcnn_r50, In Collection: Baselines, Config: configs/baselines/faster_rcnn_r50.py}
  - {Name: retinanet_r50, In Collection: Baselines, Config: configs/baselines/retinanet_r50.py}
  - {Name: ssd300, In Collection: Baselines, Config: configs/baselines/ssd300.py}
  - {Name: yolov5n, In Collection: Baselines, Config: configs/baselines/yolov5n.py}
  - {Name: yolov5s, In Collection: Baselines, Config: configs/baselines/yolov5s.py}
  - {Name: yolov7_tiny, In Collection: Baselines, Config: configs/baselines/yolov7_tiny.py}
  - {Name: yolov8n, In Collection: Baselines, Config: configs/baselines/yolov8n.py}
  - {Name: yolov8s, In Collection: Baselines, Config: configs/baselines/yolov8s.py}
