"""Ride orders on SQLAlchemy and Alembic: ORM, reflection, autogenerate, migrations."""

import io
import tempfile
from argparse import Namespace
from contextlib import redirect_stdout
from decimal import Decimal
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from common import HOST, PORT, check, raised, run, scratch_database
from sqlalchemy import orm

ENVIRONMENT = """from alembic import context
with context.config.attributes["engine"].connect() as connection:
    context.configure(connection, target_metadata=context.config.attributes["metadata"])
    with context.begin_transaction():
        context.run_migrations()
"""
SECOND_REVISION = """import sqlalchemy as sa
from alembic import op
revision, down_revision = "two", "one"
CITY = {"existing_type": sa.String(32), "existing_nullable": False}
def upgrade():
    op.add_column("rides", sa.Column("tip", sa.Integer, nullable=False, server_default="5"))
    op.create_index("by_tip", "rides", ["tip", "id"])
    op.alter_column("rides", "city", new_column_name="town", **CITY)
    op.alter_column("rides", "metres", type_=sa.BigInteger)
    op.rename_table("rides", "trips")
def downgrade():
    op.rename_table("trips", "rides")
    op.alter_column("rides", "metres", type_=sa.Integer)
    op.alter_column("rides", "town", new_column_name="city", **CITY)
    op.drop_index("by_tip", "rides")
    op.drop_column("rides", "tip")
"""


class Base(orm.DeclarativeBase):
    pass


class Rider(Base):
    __tablename__ = "riders"
    id = orm.mapped_column(sa.BigInteger, primary_key=True)
    email = orm.mapped_column(sa.String(80), nullable=False, unique=True, comment="login")
    rides = orm.relationship("Ride", order_by="Ride.id")


class Ride(Base):
    __tablename__ = "rides"
    __table_args__ = (
        sa.Index("by_city", "city", "state"),
        sa.CheckConstraint("fare >= 0", name="fare_ok"),
    )
    id = orm.mapped_column(sa.BigInteger, primary_key=True)
    rider_id = orm.mapped_column(sa.ForeignKey("riders.id", ondelete="CASCADE"), nullable=False)
    city = orm.mapped_column(sa.String(32), nullable=False)
    state = orm.mapped_column(sa.Enum("open", "done"), nullable=False, server_default="open")
    fare = orm.mapped_column(sa.Numeric(8, 2), nullable=False)
    metres = orm.mapped_column(sa.Integer)
    paid = orm.mapped_column(sa.Boolean, nullable=False, server_default=sa.text("0"))
    extra = orm.mapped_column(sa.JSON)
    created = orm.mapped_column(sa.DateTime, server_default=sa.func.now())


def drift(engine: sa.Engine) -> object:
    with engine.connect() as connection:
        return compare_metadata(
            MigrationContext.configure(connection, opts={"compare_type": True}), Base.metadata
        )


def reflection(engine: sa.Engine) -> None:
    seen = sa.inspect(engine)
    check("tables", sorted(seen.get_table_names()), ["alembic_version", "riders", "rides"])
    check("has_table", [seen.has_table("rides"), seen.has_table("nope")], [True, False])
    check(
        "types",
        [type(c["type"]).__name__ for c in seen.get_columns("rides")],
        [
            "BIGINT",
            "BIGINT",
            "VARCHAR",
            "ENUM",
            "DECIMAL",
            "INTEGER",
            "TINYINT",
            "JSON",
            "DATETIME",
        ],
    )
    check(
        "indexes",
        {i["name"]: i["column_names"] for i in seen.get_indexes("rides")},
        {"by_city": ["city", "state"], "rider_id": ["rider_id"]},
    )
    check(
        "foreign key",
        [(k["referred_table"], k["options"]) for k in seen.get_foreign_keys("rides")],
        [("riders", {"ondelete": "CASCADE"})],
    )
    check("check constraint", [c["name"] for c in seen.get_check_constraints("rides")], ["fare_ok"])
    check("autogenerate finds no diff", drift(engine), [])


def application(session: orm.Session) -> None:
    def add_in_savepoint(row: Base) -> None:
        with session.begin_nested():
            session.add(row)

    ann = Rider(
        email="ann",
        rides=[Ride(city="Oslo", fare=f, metres=f, extra={"seats": f}) for f in (1, 2, 3)],
    )
    bob = Rider(email="bob", rides=[Ride(city="Lima", fare=9)])
    session.add_all([ann, bob, Rider(email="cy")])
    session.commit()
    check(
        "lazy load",
        [(r.fare, r.state, r.paid) for r in ann.rides],
        [(f, "open", False) for f in (1, 2, 3)],
    )
    for load in (orm.joinedload, orm.selectinload):
        session.expire_all()
        found = session.scalars(
            sa.select(Rider).options(load(Rider.rides)).order_by(Rider.email).limit(2)
        ).unique()
        check(load.__name__, [len(r.rides) for r in found], [3, 1])
    check("count", session.query(Ride).filter_by(city="Oslo").count(), 3)
    check("exists", session.scalars(sa.select(Rider.email).where(~Rider.rides.any())).all(), ["cy"])
    check(
        "JSON", session.scalar(sa.select(Ride.fare).where(Ride.extra["seats"].as_integer() == 2)), 2
    )
    spend = (
        sa.select(Rider.email, sa.func.sum(Ride.fare))
        .join(Ride)
        .group_by(Rider.id)
        .order_by(Rider.email)
    )
    check(
        "join and group",
        session.execute(spend).all(),
        [("ann", Decimal("6.00")), ("bob", Decimal("9.00"))],
    )
    check("matched rows", session.query(Ride).filter_by(city="Oslo").update({"state": "open"}), 3)
    for code, row in [
        (1062, Rider(email="ANN")),
        (1452, Ride(rider_id=-1, city="x", fare=1)),
        (3819, Ride(rider_id=ann.id, city="x", fare=-1)),
    ]:
        check(
            "constraint", f"({code}," in str(raised(sa.exc.DBAPIError, add_in_savepoint, row)), True
        )
    session.execute(sa.delete(Ride))
    session.rollback()
    check("rollback", session.query(Ride).count(), 4)
    session.execute(sa.delete(Rider).filter_by(email="bob"))
    session.commit()
    check("cascade", session.query(Ride).count(), 3)


def main() -> None:
    with scratch_database("alchemy") as database, tempfile.TemporaryDirectory() as directory:
        engine = sa.create_engine(
            f"mysql+pymysql://root@{HOST}:{PORT}/{database}", pool_pre_ping=True
        )
        config = Config(
            f"{directory}/alembic.ini",
            cmd_opts=Namespace(quiet=True),
            attributes={"engine": engine, "metadata": Base.metadata},
        )
        with redirect_stdout(io.StringIO()):
            command.init(config, f"{directory}/migrations")
        config.set_main_option("script_location", f"{directory}/migrations")
        Path(directory, "migrations/env.py").write_text(ENVIRONMENT)
        command.revision(config, autogenerate=True, rev_id="one")
        command.upgrade(config, "head")
        reflection(engine)
        with orm.Session(engine) as session:
            application(session)
        Path(directory, "migrations/versions/two.py").write_text(SECOND_REVISION)
        command.upgrade(config, "head")
        with engine.begin() as connection:
            trips = sa.Table("trips", sa.MetaData(), autoload_with=connection)
            check("retyped", type(trips.c.metres.type).__name__, "BIGINT")
            old = (
                sa.select(trips.c.town, trips.c.metres).where(trips.c.tip == 5).order_by(trips.c.id)
            )
            check(
                "old rows through the new index",
                connection.execute(old).all(),
                [("Oslo", m) for m in (1, 2, 3)],
            )
        check("autogenerate sees the change", bool(drift(engine)), True)
        command.downgrade(config, "one")
        check("no diff after downgrade", drift(engine), [])
        engine.dispose()


run(main)
