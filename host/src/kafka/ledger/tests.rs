use super::*;

const SUSPECT: Refusal = Refusal { code: RDKafkaErrorCode::InvalidRecord, is_certain: false };

fn source(partition: i32) -> Source {
    Source { route: 0, partition }
}

/// Sends each record that is due as `results` values.
fn send<R>(ledger: &mut Ledger<R>, results: usize) -> Vec<Ticket> {
    let mut tickets = Vec::new();
    while let Some(ticket) = ledger.next() {
        (0..results).for_each(|_| ledger.expect(ticket, false));
        ledger.advance();
        tickets.push(ticket);
    }
    tickets
}

fn retire_all<R>(ledger: &mut Ledger<R>) -> usize {
    std::iter::from_fn(|| ledger.retire()).count()
}

#[test]
fn a_record_is_held_until_its_last_result_is_acknowledged() {
    let mut ledger = Ledger::new();
    [7, 9].into_iter().for_each(|offset| ledger.push((), source(0), offset, 1));
    assert_eq!(retire_all(&mut ledger), 0);
    let [first, second] = send(&mut ledger, 2)[..] else { panic!() };
    for ticket in [second, second, first] {
        ledger.report(ticket, None);
        assert_eq!((retire_all(&mut ledger), ledger.frontier()[&source(0)]), (0, Some(7)));
    }
    ledger.report(first, None);
    assert_eq!((retire_all(&mut ledger), ledger.frontier()[&source(0)]), (2, None));
}

#[test]
fn a_record_that_is_partly_sent_is_not_finished() {
    let mut ledger = Ledger::new();
    ledger.push((), source(0), 0, 1);
    let ticket = ledger.next().unwrap();
    ledger.expect(ticket, false);
    ledger.report(ticket, None);
    assert_eq!((retire_all(&mut ledger), ledger.has_room()), (0, false));
}

#[test]
fn memory_is_bounded_in_records_and_in_bytes() {
    for (bytes, expected) in [(0, MAX_RECORDS), (MAX_BYTES / 4, 4)] {
        let mut ledger = Ledger::new();
        while ledger.has_room() {
            ledger.push((), source(0), 0, bytes);
            send(&mut ledger, 1);
        }
        assert_eq!(ledger.len(), expected);
    }
}

#[test]
fn a_revoked_partition_is_forgotten_and_the_others_are_sent_again() {
    let mut ledger = Ledger::new();
    (0..4).for_each(|offset| ledger.push((), source(offset % 2), offset.into(), 1));
    send(&mut ledger, 1);
    ledger.forget(&[source(0)].into());
    assert_eq!(ledger.frontier(), [(source(1), Some(1))].into());
    let tickets = send(&mut ledger, 1);
    assert_eq!(tickets.iter().map(|ticket| ledger.entry(*ticket).offset).collect::<Vec<_>>(), [1, 3]);
}

/// The broker here cuts each partition's records into random batches, and refuses any batch with a bad one.
#[test]
fn only_culprits_are_blamed_and_the_last_copies_are_in_order() {
    const COUNT: i64 = 2000;
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let rarity = [2, 30, 500][seed as usize % 3];
        let is_bad: Vec<bool> = (0..COUNT).map(|_| random.u32(..rarity) == 0).collect();
        let mut ledger = Ledger::new();
        (0..COUNT).for_each(|offset| ledger.push(offset as usize, source(offset as i32 % 3), offset, 1));
        let (mut written, mut blamed) = (Vec::new(), Vec::new());
        while ledger.len() > 0 {
            let mut tickets = send(&mut ledger, 1);
            tickets.sort_by_key(|ticket| ledger.entry(*ticket).source.partition);
            for batch in tickets.chunks(random.usize(1..200)) {
                let records: Vec<usize> = batch.iter().map(|ticket| ledger.entry(*ticket).record).collect();
                let is_refused = records.iter().any(|record| is_bad[*record]);
                written.extend(records.into_iter().filter(|_| !is_refused));
                batch.iter().for_each(|ticket| ledger.report(*ticket, is_refused.then_some(SUSPECT)));
            }
            retire_all(&mut ledger);
            if let Some((ticket, _)) = ledger.culprit() {
                blamed.push(ledger.entry(ticket).record);
                ledger.expect(ticket, true);
                ledger.report(ticket, None);
            }
        }
        let (bad, good): (Vec<_>, Vec<_>) = (0..is_bad.len()).partition(|record| is_bad[*record]);
        assert_eq!(blamed, bad, "seed {seed}");
        let last: HashMap<usize, usize> = written.iter().copied().zip(0..).collect();
        assert_eq!(last.len(), good.len(), "seed {seed}");
        for partition in 0..3 {
            assert!(
                good.iter().filter(|record| *record % 3 == partition).is_sorted_by_key(|record| last[record])
            );
        }
        assert!(written.len() < 4 * is_bad.len(), "seed {seed}: {} copies", written.len());
    }
}
