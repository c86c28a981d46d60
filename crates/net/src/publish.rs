//! Publishing rooms: what the user asks of their hub, and that of the team hub.

use autopilot_protocol::backend::{Backend, NewBackend};
use autopilot_protocol::publish::{NewPublication, Offer, Publication};
use autopilot_protocol::room::Room;
use reqwest::Method;

use crate::{Client, Error};

impl Client {
    pub async fn connections(&self) -> Result<Vec<Backend>, Error> {
        self.json(self.request(Method::GET, &["connections"])).await
    }

    pub async fn add_connection(&self, backend: &NewBackend) -> Result<Backend, Error> {
        self.json(self.request(Method::POST, &["connections"]).json(backend)).await
    }

    pub async fn publications(&self) -> Result<Vec<Publication>, Error> {
        self.json(self.request(Method::GET, &["publications"])).await
    }

    pub async fn publish(&self, publication: &NewPublication) -> Result<Publication, Error> {
        self.json(self.request(Method::POST, &["publications"]).json(publication)).await
    }

    pub async fn stop_publishing(&self, room: &str) -> Result<(), Error> {
        self.send(self.request(Method::DELETE, &["publications", room])).await.map(drop)
    }

    /// Has a team hub make its copy of a room, unless it has one.
    pub async fn offer_room(&self, room: &str, offer: &Offer) -> Result<Room, Error> {
        self.json(self.request(Method::PUT, &["rooms", room, "publisher"]).json(offer)).await
    }
}
