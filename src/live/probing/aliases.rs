//! Sends a read-only call again in an old spelling, until an outcome shows whether that arrived.

use super::caller::Caller;
use crate::base::error::Result;
use crate::probe::{Control, Exchange, OldCall, ReadyCall, Request, Symptom};

pub struct AliasTrial<'t, 'c, 's> {
    pub caller: &'t mut Caller<'c, 's>,
    /// In today's spelling, with what came of it.
    pub call: &'t ReadyCall<'s>,
    pub first: &'t Exchange,
}

enum Arrival {
    Arrived,
    Broken(Symptom),
    None,
}

impl AliasTrial<'_, '_, '_> {
    pub async fn try_row(&mut self, old_call: &OldCall<'_>) -> Result<()> {
        let probe = self.call.probe;
        let Some(old) = self.send(&old_call.request).await? else {
            return Ok(());
        };
        let is_steady = old.has_same_data_as(self.first);
        let evidence = if is_steady {
            Arrival::Arrived
        } else {
            self.explain_difference(&old).await?
        };
        match evidence {
            Arrival::Arrived => self
                .caller
                .examination
                .confirmations
                .name_arrived(old_call.position),
            Arrival::Broken(symptom) => {
                self.caller.show_answer(probe, &old);
                self.caller
                    .examination
                    .hear_broken_alias(probe, old_call, symptom);
                return Ok(());
            }
            Arrival::None => {}
        }
        for control in &old_call.controls {
            if self
                .caller
                .examination
                .confirmations
                .has_argument(old_call.position, control.position)
            {
                continue;
            }
            let evidence = if is_steady && self.shows_in_result(control).await? {
                Arrival::Arrived
            } else {
                self.try_wrong_value(control).await?
            };
            let examination = &mut self.caller.examination;
            match evidence {
                Arrival::Arrived => {
                    examination.confirmations.name_arrived(old_call.position);
                    examination
                        .confirmations
                        .argument_arrived(old_call.position, control.position);
                }
                Arrival::Broken(symptom) => examination.hear_broken_alias(probe, old_call, symptom),
                Arrival::None => {}
            }
        }
        Ok(())
    }

    /// The old spelling gave something else than the new. That may only be a clock.
    async fn explain_difference(&mut self, old: &Exchange) -> Result<Arrival> {
        if old.success().is_none() {
            return Ok(Arrival::Broken(Symptom::Fails));
        }
        if self.gives_first_data(&self.call.request).await? {
            return Ok(Arrival::Broken(Symptom::OtherData));
        }
        Ok(match old.has_shape_of(self.first) {
            Some(true) => Arrival::Arrived,
            Some(false) => Arrival::Broken(Symptom::Fails),
            None => Arrival::None,
        })
    }

    /// Whether leaving the argument out changes the outcome, while nothing else has.
    async fn shows_in_result(&mut self, control: &Control) -> Result<bool> {
        Ok(!self.gives_first_data(&control.without).await?
            && self.gives_first_data(&self.call.request).await?)
    }

    /// A server that checks its arguments rejects a wrong value only under a name that reaches it.
    async fn try_wrong_value(&mut self, control: &Control) -> Result<Arrival> {
        let Some(wrong) = &control.wrong_value else {
            return Ok(Arrival::None);
        };
        if self.succeeds(&wrong.new).await? != Some(false) {
            return Ok(Arrival::None);
        }
        Ok(match self.succeeds(&wrong.old).await? {
            Some(true) => Arrival::Broken(Symptom::IgnoresArgument),
            Some(false) => Arrival::Arrived,
            None => Arrival::None,
        })
    }

    async fn gives_first_data(&mut self, request: &Request) -> Result<bool> {
        let exchange = self.send(request).await?;
        Ok(exchange.is_some_and(|exchange| exchange.has_same_data_as(self.first)))
    }

    async fn succeeds(&mut self, request: &Request) -> Result<Option<bool>> {
        Ok(self
            .send(request)
            .await?
            .map(|exchange| exchange.success().is_some()))
    }

    /// `None` if the server is down.
    async fn send(&mut self, request: &Request) -> Result<Option<Exchange>> {
        self.caller.exchange(self.call.probe, request).await
    }
}
