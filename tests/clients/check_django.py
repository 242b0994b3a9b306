"""A photo site on Django: stock migrations, auth, sessions, the ORM, locks, schema changes."""

import io
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import django
import pymysql
from common import (
    HOST,
    PORT,
    check,
    connect,
    error_code,
    query,
    raised,
    run,
    scratch_database,
    shows,
)
from django.conf import settings
from django.core.management import call_command
from django.db import IntegrityError, connection, connections, transaction
from django.db.models import Count, Exists, F, OuterRef, Sum, Window
from django.db.models.functions import RowNumber, TruncDate


def manage(*arguments: str) -> str:
    out = io.StringIO()
    call_command(*arguments, stdout=out)
    return out.getvalue()


def titles(photos: Any) -> list[str]:
    return [photo.title for photo in photos]


def accounts() -> tuple[Any, Any]:
    from django.contrib.auth import authenticate
    from django.contrib.auth.models import Group, Permission, User
    from django.contrib.sessions.backends.db import SessionStore

    ann, bob = (User.objects.create_user(name, password="pw") for name in ("ann", "bob"))
    editors = Group.objects.create(name="editors")
    editors.permissions.add(Permission.objects.get(codename="change_photo"))
    ann.groups.add(editors)
    check(
        "permissions",
        authenticate(username="ann", password="pw").get_all_permissions(),
        {"photos.change_photo"},
    )
    ann.save()  # changes nothing: Django inserts a duplicate unless matched rows are reported
    session = SessionStore()
    session["user"] = ann.pk
    session.save()
    check("session", SessionStore(session.session_key)["user"], ann.pk)
    return ann, bob


def queries(ann: Any, bob: Any) -> None:
    from photos.models import Photo, Tag

    photos = Photo.objects.order_by("id")
    Photo.objects.bulk_create(
        Photo(
            owner=(ann, bob)[i % 2],
            title=f"p{i}",
            likes=i,
            exif={"iso": 100 * i, "kit": [f"lens{i}"]},
        )
        for i in range(10)
    )
    first = photos.first()
    first.tags.add(Tag.objects.get_or_create(name="sea")[0])
    check("many to many", titles(photos.filter(tags__name="sea")), ["p0"])
    check(
        "select_related",
        [p.owner.username for p in photos.select_related("owner")[3:5]],
        ["bob", "ann"],
    )
    check(
        "search",
        [titles(photos.filter(title__icontains="P3")), titles(photos.filter(title__contains="P3"))],
        [["p3"], []],
    )
    check("JSON key", titles(photos.filter(exif__iso__gte=800)), ["p8", "p9"])
    check("JSON contains", titles(photos.filter(exif__contains={"kit": ["lens2"]})), ["p2"])
    check("aggregate", photos.aggregate(n=Count("id"), likes=Sum("likes")), {"n": 10, "likes": 45})
    users = type(ann).objects.order_by("username")
    check(
        "annotate",
        [u.username for u in users.annotate(n=Sum("photo__likes")).filter(n__gt=20)],
        ["bob"],
    )
    check(
        "exists",
        [u.username for u in users.filter(Exists(photos.filter(owner=OuterRef("pk"), likes=8)))],
        ["ann"],
    )
    check("by day", photos.annotate(day=TruncDate("taken")).first().day, first.taken.date())
    rank = Window(RowNumber(), partition_by="owner", order_by="-likes")
    check("window", titles(photos.annotate(rank=rank).filter(rank=1)), ["p8", "p9"])


def changes(database: str, bob: Any) -> None:
    from photos.models import Photo, Tag

    photos = Photo.objects.order_by("id")
    first = photos.first()
    first.likes = 50
    check("bulk_update", Photo.objects.bulk_update([first], ["likes"]), 1)
    with transaction.atomic(), connect(database) as other:
        photos.select_for_update().get(pk=first.pk)
        lock = f"SELECT title FROM photos_photo WHERE id = {first.pk} FOR UPDATE "
        check("NOWAIT", error_code(other, lock + "NOWAIT"), 3572)
        check("SKIP LOCKED", query(other, lock + "SKIP LOCKED"), [])
        photos.filter(pk=first.pk).update(likes=F("likes") + 1)
        duplicate = transaction.atomic(lambda: [Tag.objects.create(name=n) for n in ("sky", "sea")])
        raised(IntegrityError, duplicate)
    check("savepoint", (photos.first().likes, [t.name for t in Tag.objects.all()]), (51, ["sea"]))
    check("cascade", bob.delete()[1], {"photos.Photo": 5, "auth.User": 1})


def later_migration(migrations: Path) -> None:
    shutil.copy(Path(__file__).with_name("photos") / "later_migration.py", migrations / "0002.py")
    manage("migrate")
    with connection.cursor() as cursor:
        cursor.execute("SELECT caption, rating, score FROM photos_photo WHERE public ORDER BY id")
        check("old rows", cursor.fetchmany(2), (("p0", 2.5, 102), ("p2", 2.5, 4)))
        constraints = connection.introspection.get_constraints(cursor, "photos_photo")
    check("a check's columns", constraints["rating_fits"]["columns"], ["rating"])
    check("an index's order", constraints["newest_first"]["orders"], ["ASC", "DESC"])
    shows(
        manage("inspectdb", "photos_photo"),
        r"caption = models.CharField\(max_length=300, db_collation='utf8mb4_bin'\)",
        r"likes = models.PositiveIntegerField\(\)",
        r"rating = models.FloatField\(db_comment='of 5'\)",
        r"main_tag = models.ForeignKey\('PhotosLabel'",
        r"unique_together = \(\('owner', 'caption'\),\)",
        r"db_table_comment = 'what people upload'",
    )
    manage("migrate", "photos", "zero")
    tables = connection.introspection.table_names()
    check("unapplied", [name for name in tables if name.startswith("photos")], [])
    manage("flush", "--no-input")


def main() -> None:
    pymysql.install_as_MySQLdb()
    with scratch_database("django") as database, tempfile.TemporaryDirectory() as directory:
        migrations = Path(directory, "photo_migrations")
        migrations.mkdir()
        (migrations / "__init__.py").touch()
        sys.path.append(directory)
        settings.configure(
            MIGRATION_MODULES={"photos": migrations.name},
            SECRET_KEY="test",
            TIME_ZONE="UTC",
            DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
            PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
            INSTALLED_APPS=[f"django.contrib.{a}" for a in ("auth", "contenttypes", "sessions")]
            + ["photos"],
            DATABASES={
                "default": {
                    "ENGINE": "django.db.backends.mysql",
                    "NAME": database,
                    "USER": "root",
                    "HOST": HOST,
                    "PORT": PORT,
                }
            },
        )
        django.setup()
        try:
            manage("makemigrations", "photos")
            manage("migrate")
            check("migrate twice", "No migrations to apply" in manage("migrate"), True)
            ann, bob = accounts()
            queries(ann, bob)
            changes(database, bob)
            later_migration(migrations)
        finally:
            connections.close_all()


run(main)
