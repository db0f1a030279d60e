package io.ingot.druid.overlord;

import io.ingot.core.Secret;
import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How to talk to Druid's services.
 *
 * @param user null to send no login
 * @param trustedCertificates PEM text, or null for the authorities that Java trusts
 * @param requestTimeout how long to wait for one answer
 */
public record DruidAccess(
    @Nullable String user,
    Secret password,
    @Nullable String trustedCertificates,
    Duration requestTimeout)
    implements Serializable {}
