//! A small activity feed on a schemaless table, which gains an index while users keep posting.
//!
//! Run it with `cargo run --example activity_feed`. It fails if a result is not as it should be.

use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use serde::{Deserialize, Serialize};
use sinterdb::{Connection, Database, Lookup, Result};
use uuid::Uuid;

const ENTRIES: &str = "entries";
const USERS: u64 = 10;
const FIRST_POSTS: u64 = 2000;
const POPULAR_LINK: &str = "https://example.com/launch";

/// Only `id` is a column. The other fields are properties, and more can be added with no DDL.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Entry {
    id: Uuid,
    user_id: u64,
    title: String,
    link: Option<String>,
    published: u64,
}

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let directory = tempfile::tempdir()?;
    let database = Database::open(&directory)?;
    let mut feed = database.connect("feed")?;
    feed.execute_script(
        "CREATE TABLE entries (id BINARY(16) PRIMARY KEY, body JSON) PROPERTIES = body;
         CREATE INDEX by_user ON entries (user_id, published)",
    )?;

    let mut transaction = feed.transaction()?;
    let first_posts = (0..FIRST_POSTS).map(|number| post(&mut transaction, number));
    let mut posted = first_posts.collect::<Result<Vec<_>>>()?;
    transaction.commit()?;

    let newest_first = Lookup::index("by_user").equal(7).reverse().limit(20);
    let timeline = read_all_pages(&mut feed, newest_first)?;
    assert!(timeline.iter().eq(posted.iter().filter(|entry| entry.user_id == 7).rev()));
    println!("User 7 has {} entries.", timeline.len());

    // A new feature must find who shared a link. Its index is built while posting goes on.
    let is_built = AtomicBool::new(false);
    let later_posts = thread::scope(|scope| {
        let poster = scope.spawn(|| post_until(&is_built, &database));
        let built = feed.execute("CREATE INDEX by_link ON entries (link)", ());
        is_built.store(true, Ordering::Relaxed);
        let later_posts = poster.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        built.and(later_posts)
    })?;
    println!("{} entries were posted while the index on link was built.", later_posts.len());
    posted.extend(later_posts);

    let shares =
        read_all_pages(&mut feed, Lookup::index("by_link").equal(POPULAR_LINK).limit(100))?;
    assert!(shares.iter().eq(posted.iter().filter(|it| it.link.as_deref() == Some(POPULAR_LINK))));
    println!("{} of {} entries share {POPULAR_LINK}.", shares.len(), posted.len());

    // The same entries are rows to SQL.
    let first = &shares[0];
    feed.execute("UPDATE entries SET title = ? WHERE id = ?", ("Edited", first.id))?;
    assert_eq!(
        feed.get(ENTRIES, first.id)?,
        Some(Entry { title: "Edited".into(), ..first.clone() })
    );
    assert!(feed.delete(ENTRIES, first.id)?);
    let left: usize =
        feed.query_one("SELECT COUNT(*) FROM entries WHERE link = ?", [POPULAR_LINK])?;
    assert_eq!(left, shares.len() - 1);

    drop(feed);
    Ok(database.close()?)
}

fn post(feed: &mut Connection, number: u64) -> Result<Entry> {
    let link = match number % 3 {
        0 => Some(POPULAR_LINK.to_owned()),
        1 => Some(format!("https://example.com/{number}")),
        _ => None,
    };
    let (user_id, title) = (number % USERS, format!("Entry {number}"));
    let entry =
        Entry { id: Uuid::now_v7(), user_id, title, link, published: 1_235_697_046 + number };
    feed.put(ENTRIES, &entry).map(|()| entry)
}

fn post_until(stop: &AtomicBool, database: &Database) -> Result<Vec<Entry>> {
    let mut feed = database.connect("feed")?;
    let numbers = (FIRST_POSTS..).take_while(|_| !stop.load(Ordering::Relaxed));
    numbers.map(|number| post(&mut feed, number)).collect()
}

fn read_all_pages(feed: &mut Connection, first_page: Lookup) -> Result<Vec<Entry>> {
    let (mut entries, mut next) = (Vec::new(), Some(first_page));
    while let Some(lookup) = next {
        let page = feed.get_all(ENTRIES, &lookup)?;
        entries.extend(page.entities);
        next = page.next;
    }
    Ok(entries)
}
