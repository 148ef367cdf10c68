from mmleafdet.models.task_modules.lesion_assigner import LesionAssigner

__all__ = ["LesionAssigner"]
