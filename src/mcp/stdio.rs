//! The transport for one client, which has started us.

use std::pin::pin;
use std::sync::Arc;

use rmcp::ServiceExt;

use super::handler::Handler;
use super::server::Server;
use crate::error::Result;

impl Server {
    /// Serves one client, until it closes our standard input.
    pub async fn stdio(self: Arc<Self>) -> Result<()> {
        let identity = self.identities.stdio(&self.engine.environment)?;
        let handler = Handler {
            server: Arc::clone(&self),
            identity: Some(Arc::new(identity)),
        };
        let serving = handler.serve(rmcp::transport::stdio());
        match self.stop.run_until_cancelled(serving).await {
            Some(Ok(service)) => {
                let close = service.cancellation_token();
                let mut closed = pin!(service.waiting());
                if self.stop.run_until_cancelled(&mut closed).await.is_none() {
                    // The client is still there, and should hear how its calls ended.
                    self.finish().await;
                    close.cancel();
                    let _ = closed.await;
                }
            }
            // The cause may quote the client's message.
            Some(Err(_)) => tracing::warn!("the client left, or did not begin with an MCP request"),
            None => {}
        }
        self.finish().await;
        Ok(())
    }
}
