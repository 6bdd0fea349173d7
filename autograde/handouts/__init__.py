"""Build what students get: the kit, and its files for Colab."""
