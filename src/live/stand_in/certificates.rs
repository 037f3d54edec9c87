//! A certificate for each host name, from an authority that only one sandbox trusts.

use std::sync::Arc;

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyPair, KeyUsagePurpose,
};
use rustls::ServerConfig;
use rustls::crypto::ring;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

#[derive(Debug)]
pub struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    pub fn new() -> Result<Self, rcgen::Error> {
        let mut own = CertificateParams::default();
        own.distinguished_name
            .push(DnType::CommonName, "mcp-evolution stand-in");
        own.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        own.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
        CertifiedIssuer::self_signed(own, KeyPair::generate()?).map(Self)
    }

    pub fn pem(&self) -> String {
        self.0.pem()
    }

    pub fn into_config(self) -> Result<ServerConfig, rustls::Error> {
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc"
        )]
        let provider = Arc::new(ring::default_provider());
        let builder =
            ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let mut config = builder
            .with_no_client_auth()
            .with_cert_resolver(Arc::new(self));
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        Ok(config)
    }
}

impl ResolvesServerCert for Authority {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let mut own =
            CertificateParams::new([hello.server_name().unwrap_or("127.0.0.1").to_owned()]).ok()?;
        // These two add the key identifiers, without which Python 3.13 refuses it.
        own.is_ca = IsCa::ExplicitNoCa;
        own.use_authority_key_identifier_extension = true;
        own.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        let key = KeyPair::generate().ok()?;
        let certificate = own.signed_by(&key, &self.0).ok()?;
        let signer = ring::sign::any_ecdsa_type(&key.into()).ok()?;
        Some(Arc::new(CertifiedKey::new(
            vec![certificate.into()],
            signer,
        )))
    }
}
