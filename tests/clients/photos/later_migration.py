"""Most of what Django's schema editor can do, on tables that hold rows. It is reversible."""

from django.db import migrations, models
from django.db.models import F, Q, functions


class Migration(migrations.Migration):
    dependencies = (("photos", "0001_initial"),)
    operations = (
        migrations.AddField("photo", "public", models.BooleanField(default=True, db_index=True)),
        migrations.AddField(
            "photo", "rating", models.FloatField(db_default=2.5, db_comment="of 5")
        ),
        migrations.AddField(
            "photo", "cover", models.ForeignKey("Tag", models.SET_NULL, null=True, related_name="+")
        ),
        migrations.AddField(
            "photo",
            "score",
            models.GeneratedField(
                expression=F("likes") * 2, output_field=models.BigIntegerField(), db_persist=True
            ),
        ),
        migrations.RenameField("photo", "title", "caption"),
        migrations.RenameField("photo", "cover", "main_tag"),
        migrations.AlterField(
            "photo", "caption", models.CharField(max_length=300, db_collation="utf8mb4_bin")
        ),
        migrations.AlterField("photo", "exif", models.JSONField(null=True)),
        migrations.RemoveField("photo", "exif"),
        # This changes the type of the columns that refer to it, too.
        migrations.AlterField("tag", "id", models.AutoField(primary_key=True)),
        migrations.AddConstraint(
            "photo", models.UniqueConstraint(fields=["owner", "caption"], name="one_caption")
        ),
        migrations.AddConstraint(
            "photo", models.CheckConstraint(condition=Q(rating__lte=5), name="rating_fits")
        ),
        migrations.AddIndex(
            "photo", models.Index(functions.Lower("caption").desc(), name="by_caption")
        ),
        migrations.RenameIndex("photo", new_name="newest_first", old_name="timeline"),
        migrations.AlterModelTableComment("photo", "what people upload"),
        migrations.RenameModel("Tag", "Label"),
    )
