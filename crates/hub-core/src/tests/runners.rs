//! Codes, and the choice of a runner.

use std::time::Duration;

use autopilot_protocol::permission_ceiling::PermissionCeiling;
use autopilot_protocol::publish::Publisher;
use autopilot_protocol::room::Room;
use autopilot_protocol::runner::{PairingRequest, RoomRunner, RunnerOffer, Statement};
use autopilot_protocol::task::{Place, RepositoryName, TaskOrder};
use fastrand::Rng;

use super::fixture::Hub;
use crate::runners::{self, Fate};
use crate::signing::PrivateKey;
use crate::{Result, Transaction};

fn redeem(hub: &Hub, code: &str, name: &str) -> Result<Room> {
    let key = PrivateKey::generate(&hub.host);
    let signature = key.sign(Statement::Pairing { code, name });
    let request = PairingRequest {
        code: code.to_owned(),
        name: name.to_owned(),
        public_key: key.public_key(),
        signature,
    };
    let now = hub.clock.get();
    let (pairing, _) = Transaction::run(&hub.db, &hub.host, |tx| {
        let maker = runners::redeem_code(tx, &request, now)?;
        let key = runners::create_key(tx, &maker, now)?;
        runners::add(tx, request, key, now)
    })?;
    let repository = RepositoryName { name: "shop".to_owned(), first_commit: None };
    let offer =
        RunnerOffer { repository, agents: Vec::new(), place: Place::Local, ceiling: PermissionCeiling::Ask };
    let runner = Some(Box::new(RoomRunner { identity: pairing.runner.identity, offer, is_revoked: false }));
    let publisher = Some(Publisher { is_connected: true, runner, ..Publisher::default() });
    Ok(Room { id: name.to_owned(), publisher, ..Room::default() })
}

fn code(hub: &Hub) -> String {
    hub.write(|tx, now| runners::create_code(tx, &hub.operator, now)).0
}

#[test]
fn a_code_lasts_ten_minutes() {
    let hub = Hub::new();
    let codes = [code(&hub), code(&hub)];
    hub.clock.set(hub.clock.get() + Duration::from_secs(590));
    assert!(redeem(&hub, &codes[0], "attic").is_ok());
    hub.clock.set(hub.clock.get() + Duration::from_secs(10));
    assert_eq!(redeem(&hub, &codes[1], "cellar"), Err(runners::DEAD_CODE));
}

#[test]
fn orders_at_once_are_spread_evenly_and_a_repeat_goes_where_the_first_did() {
    for seed in 0..20 {
        let mut random = Rng::with_seed(seed);
        let hub = Hub::new();
        let rooms: Vec<_> = (0..random.u8(1..5))
            .map(|number| redeem(&hub, &code(&hub), &format!("r{number}")).unwrap())
            .collect();
        let order =
            TaskOrder { repository: "shop".to_owned(), place: Place::AnyRunner, ..TaskOrder::default() };
        let assign = |key: usize| {
            hub.write(|tx, now| runners::assign(tx, &hub.operator, &order, &key.to_string(), &rooms, now))
        };
        let given: Vec<_> = (0..random.usize(1..20)).map(assign).collect();
        let counts = rooms.iter().map(|room| given.iter().filter(|id| **id == room.id).count());
        assert!(counts.clone().max().unwrap() - counts.min().unwrap() <= 1, "seed {seed}");
        for (key, first) in given.iter().enumerate() {
            hub.write(|tx, _| runners::settle(tx, &key.to_string(), Fate::MayHaveStarted));
            hub.write(|tx, _| runners::settle(tx, &key.to_string(), Fate::Refused));
            assert_eq!(assign(key), *first, "seed {seed}");
        }
    }
}
