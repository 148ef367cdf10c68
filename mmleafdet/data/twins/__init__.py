"""Finding the copies of a photo, in three steps that each cost more and see fewer pairs.

``rings`` describes a picture in a way that turning, flipping and lighting do not change, and ``neighbours`` finds the
alike descriptions. ``rings`` then gives each such pair's angle, and ``overlay`` lays one picture on the other to
compare their fine texture, in which two look-alike leaves differ. ``search`` runs the steps.
"""
