//! The server as a member of a cluster.

use sinter_store::errors::damaged;
use sinter_types::Result;

use super::connection::{Connection, Failure, Outcome};
use super::items::{self, literal};
use super::partitions::{self, Record, Stage};
use super::{MySql, journal, settings, transfer};
use crate::backend::{Partition, Server, ServerUrl, Survey};

/// It has one row. Unlike an address or an instance, the name outlasts a failover.
const TABLE: &str = "CREATE TABLE IF NOT EXISTS sinter_member (
    id TINYINT NOT NULL PRIMARY KEY,
    name VARBINARY(64) NOT NULL,
    label LONGBLOB
) ENGINE = InnoDB";

const NO_SUCH_DATABASE: u16 = 1049;
const NO_SUCH_TABLE: u16 = 1146;

impl Server for MySql {
    fn check_settings(&self) -> Result<()> {
        self.control.run(|connection| settings::check(connection, &self.url))
    }

    fn survey(&self) -> Result<Survey> {
        self.control.run(|connection| {
            let instance = connection.server.clone();
            match self.label_and_partitions(connection) {
                Err(Failure::Driver(mysql::Error::MySqlError(error)))
                    if [NO_SUCH_DATABASE, NO_SUCH_TABLE].contains(&error.code) =>
                {
                    connection.roll_back()?;
                    Ok(Survey { instance, ..Survey::default() })
                }
                found => found.map(|(label, partitions)| Survey { instance, label, partitions }),
            }
        })
    }

    fn prepare(&self, partitions: &[Partition], _: &[ServerUrl]) -> Result<()> {
        self.control.run(|connection| {
            connection.push(&format!("CREATE DATABASE IF NOT EXISTS `{}`", self.url.name))?;
            self.use_database(connection)?;
            for table in [items::TABLE, journal::TABLE, partitions::TABLE, TABLE] {
                connection.push(table)?;
            }
            connection.begin_writing()?;
            connection.push(
                "INSERT INTO sinter_member (id, name) VALUES (0, UUID()) \
                 ON DUPLICATE KEY UPDATE id = 0",
            )?;
            partitions::add(connection, partitions, Stage::Serving)?;
            connection.commit()
        })
    }

    fn replace_label(&self, old: Option<&str>, new: &str) -> Result<bool> {
        self.pool.run(|connection| {
            connection.begin_writing()?;
            let label = connection
                .select::<Option<String>>("SELECT label FROM sinter_member FOR UPDATE")?;
            let is_old = label.first().is_some_and(|label| label.as_deref() == old);
            if is_old {
                connection.push(&format!(
                    "UPDATE sinter_member SET label = {}",
                    literal(new.as_bytes())
                ))?;
            }
            connection.commit().map(|()| is_old)
        })
    }

    fn hand_over(
        &self,
        partition: Partition,
        to: &ServerUrl,
        _: &[ServerUrl],
        progress: &mut dyn FnMut(u64),
    ) -> Result<()> {
        transfer::hand_over(self, &Self::new(to), partition, progress)
    }

    /// A move away from here starts anew, for its target may have got writes that were lost.
    fn start_epoch(&self) -> Result<()> {
        self.survey()?.partitions.into_iter().try_for_each(|partition| {
            self.amend(partition, |connection, record| {
                if record.stage.is_open() {
                    record.status.version = record.status.version.next_epoch()?;
                    (record.stage, record.server) = (Stage::Serving, connection.server.clone());
                }
                Ok(())
            })
        })
    }
}

impl MySql {
    pub(super) fn member_name(&self) -> Result<String> {
        let names = self.pool.run(|connection| connection.select("SELECT name FROM sinter_member"));
        names?.pop().ok_or_else(|| damaged("member of a cluster"))
    }

    fn use_database(&self, connection: &mut Connection) -> Outcome<()> {
        connection.push(&format!("USE `{}`", self.url.name))
    }

    /// The partitions include those that await a new epoch: their error says more than `moved`.
    fn label_and_partitions(
        &self,
        connection: &mut Connection,
    ) -> Outcome<(Option<String>, Vec<Partition>)> {
        self.use_database(connection)?;
        let label = connection.select("SELECT label FROM sinter_member")?.pop().flatten();
        connection.push(&partitions::selection("TRUE"))?;
        let records = Record::read_all(connection.send()?.into_iter().flatten())?.into_values();
        Ok((label, records.filter(|it| it.stage.is_open()).map(|it| it.partition).collect()))
    }
}
