from django.db import models


class Tag(models.Model):
    name = models.SlugField(unique=True)


class Photo(models.Model):
    owner = models.ForeignKey("auth.User", models.CASCADE)
    title = models.CharField(max_length=80)
    likes = models.PositiveIntegerField(default=0)
    exif = models.JSONField(default=dict)
    taken = models.DateTimeField(auto_now_add=True)
    tags = models.ManyToManyField(Tag)

    class Meta:
        indexes = (models.Index(fields=["owner", "-taken"], name="timeline"),)
