//! The rule for which files a run may touch, as `docs/teams.md` states it, with a reader of manifests of its own.

use serde_json::Value;
use xxhash_rust::xxh3::xxh3_128;

use super::actions::is_manifest;
use super::world::Tree;

/// One file as one manifest lists it.
pub struct Listing {
    pub manifest: String,
    pub path: String,
    hash: String,
    is_in_conflict: bool,
    /// Whether the manifest says which config or command wrote it.
    pub has_owner: bool,
}

/// A project's files before a run, and what its manifests say about them.
pub struct Rule<'a> {
    tree: &'a Tree,
    pub listings: Vec<Listing>,
}

impl<'a> Rule<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let mut listings = Vec::new();
        for (manifest, bytes) in tree.iter().filter(|(path, _)| is_manifest(path)) {
            let folder = manifest.rsplit_once('/').unwrap().0;
            let versions = versions(bytes);
            let sides = versions.iter().filter_map(|text| serde_json::from_str::<Value>(text).ok());
            let sides = Vec::from_iter(sides.filter(|side| side["version"] == 1));
            let has_owner = sides.first().is_some_and(|side| is_whole_owner(&side["owner"]));
            let entries = |key| sides.iter().flat_map(move |side| side[key].as_array().into_iter().flatten());
            // Godot's import files are outputs until Godot has saved them.
            let unsaved = entries("shared").filter(|entry| entry["notes"]["onlyOurs"].is_string());
            for entry in entries("files").chain(unsaved) {
                if let (Some(path), Some(hash), true) =
                    (entry["path"].as_str(), entry["hash"].as_str(), entry["bytes"].is_u64())
                {
                    listings.push(Listing {
                        manifest: manifest.clone(),
                        path: format!("{folder}/{path}"),
                        hash: hash.to_owned(),
                        is_in_conflict: versions.len() > 1,
                        has_owner,
                    });
                }
            }
        }
        Self { tree, listings }
    }

    pub fn listings_of(&self, path: &str) -> impl Iterator<Item = &Listing> {
        self.listings.iter().filter(move |listing| listing.path == path)
    }

    /// Rule 1: the file has the listed content, line ends aside.
    fn is_as_listed(&self, listing: &Listing) -> bool {
        let bytes = &self.tree[&listing.path];
        [bytes, &unix(bytes)].iter().any(|bytes| format!("{:032x}", xxh3_128(bytes)) == listing.hash)
    }

    pub fn is_unchanged_output(&self, path: &str) -> bool {
        self.listings_of(path).any(|listing| self.is_as_listed(listing))
    }

    /// Rule 1, or a file in which the merge has left its markers.
    pub fn allows_deleting(&self, listing: &Listing) -> bool {
        self.is_as_listed(listing) || (listing.is_in_conflict && versions(&self.tree[&listing.path]).len() > 1)
    }

    pub fn may_delete(&self, path: &str) -> bool {
        self.listings_of(path).any(|listing| self.allows_deleting(listing))
    }

    /// Rules 1 and 3.
    pub fn allows_replacing(&self, listing: &Listing) -> bool {
        self.is_as_listed(listing) || (listing.is_in_conflict && str::from_utf8(&self.tree[&listing.path]).is_ok())
    }

    /// Rules 1 to 3.
    pub fn may_replace(&self, path: &str) -> bool {
        self.tree[path].is_empty() || self.listings_of(path).any(|listing| self.allows_replacing(listing))
    }
}

/// Commands of one name are told apart by their inputs.
fn is_whole_owner(owner: &Value) -> bool {
    owner["family"].is_string() && owner["table"].is_string() && owner["inputs"] != serde_json::json!([])
}

/// Both sides of a conflict, or else the one text.
fn versions(bytes: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(&unix(bytes)).into_owned();
    let Some((before, rest)) = text.split_once("<<<<<<< HEAD\n") else { return vec![text] };
    let Some((ours, rest)) = rest.split_once("=======\n") else { return vec![text] };
    let Some((theirs, after)) = rest.split_once(">>>>>>> theirs\n") else { return vec![text] };
    vec![[before, ours, after].concat(), [before, theirs, after].concat()]
}

pub fn unix(bytes: &[u8]) -> Vec<u8> {
    str::from_utf8(bytes).map_or(bytes.to_vec(), |text| text.replace("\r\n", "\n").into())
}
