# YOLOv8-RFMD: RFMD blocks in every C2f, ADown, and the NWD loss.
_base_ = "../baselines/yolov8n.py"

recipe = dict(rfca=dict(), attention=dict(type="MDFA"), adown=True)
model = dict(
    backbone=dict(type="RFMDBackbone", block=dict(rfca="$rfca", attention="$attention"), adown="$adown"),
    neck=dict(type="RFMDNeck", block=dict(rfca="$rfca", attention="$attention"), adown="$adown"),
    bbox_head=dict(
        loss_bbox=dict(
            _delete_=True, type="NWDLoss", constant="$mean_box_size", unit="pixel", ciou_share=0.0, loss_weight=7.5
        )
    ),
)
